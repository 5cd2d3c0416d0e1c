"""Models: parameter points to named observables, and the constraints on them."""
