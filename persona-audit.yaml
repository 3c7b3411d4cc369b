exclude: [fixtures]
