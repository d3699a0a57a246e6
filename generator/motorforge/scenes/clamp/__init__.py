"""A motor in a clamp. Modelled in millimetres: z is up, and the pot's mouth is near the origin."""
