"""Jobs for the C library, and the library run on this computer."""
