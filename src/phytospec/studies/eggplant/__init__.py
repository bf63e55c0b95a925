"""Nitrogen in eggplant leaves: PLSR on all bands, CARS, Random Frog and autoencoder features."""
