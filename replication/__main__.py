"""`python -m replication COMMAND`."""

from replication.cli import main

if __name__ == "__main__":
    main()
