"""From a request to what it shows: check it once, and train each network once."""
