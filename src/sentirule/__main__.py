"""`python -m sentirule` is the `sentirule` command."""

from sentirule.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
