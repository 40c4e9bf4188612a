"""`python -m replication.run_all`: the whole replication."""

from replication.cli import run_all

if __name__ == "__main__":
    run_all()
