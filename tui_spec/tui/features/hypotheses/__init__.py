"""Testing linear restrictions, and imposing them."""
