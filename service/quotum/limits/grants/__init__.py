"""Units on top of a plan, and what consumptions draw from them."""
