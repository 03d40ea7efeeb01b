"""Planes, fields, contours, projections and piles. Arrays go in and come out; nothing is drawn."""
