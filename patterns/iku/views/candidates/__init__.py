"""The styles of `views.pictures`. Each is a function that draws a Scene on its canvas and explains it in its legend."""
