"""Running a bake, keeping its results, and telling when it is out of date."""
