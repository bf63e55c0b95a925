"""Chlorophyll in pothos leaves: wavelets, OPLEC, and BiPLS-SPA against other selectors."""
