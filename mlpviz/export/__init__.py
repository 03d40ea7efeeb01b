"""Write a film's frames to video, animated pictures, numbered pictures or a web page."""
