"""An open replication of Lichtenwalter et al. (2009). `replication.api` is the Python interface."""
