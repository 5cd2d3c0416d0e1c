"""`python -m sutra`."""

from sutra.cli import main

if __name__ == "__main__":
    main()
