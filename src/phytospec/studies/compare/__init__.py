"""`compare`: a study without claims, which scores every method and saves one."""
