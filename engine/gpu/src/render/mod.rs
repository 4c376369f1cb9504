//! Draws a script's points, spheres, lines, arrows and quads.
