from placemusic.cli import main

main()
