"""Pictures of a regression with several outputs."""
