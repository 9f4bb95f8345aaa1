"""Site models, and the one resolver that judges links against them."""
