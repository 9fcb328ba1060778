# placings build -c examples/public/football.yml
title: International football
description: Matches between national teams since 1872. Results by martj42 (CC0), github.com/martj42/international_results.
noun: team
games: https://raw.githubusercontent.com/martj42/international_results/HEAD/results.csv
adjust_for: [seat]
drift: auto # teams get better and worse
