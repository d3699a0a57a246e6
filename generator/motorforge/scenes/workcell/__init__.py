"""Human-robot workcells. Metres, z up, the floor at z = 0 and the origin in its middle."""
