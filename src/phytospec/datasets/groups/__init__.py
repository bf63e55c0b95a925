"""Which rows stay together in every split. Start at `views.with_groups`."""
