"""Work on a fit of any family: loading, real-time runs, changes and revisions."""
