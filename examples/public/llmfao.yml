# placings build -c examples/public/llmfao.yml
title: LLMFAO
description: Pairwise judgements of language models by crowd workers, from Dmitry Ustalov and llmonitor.com (CC BY 4.0), github.com/dustalov/evalica.
noun: model
games: https://raw.githubusercontent.com/dustalov/evalica/HEAD/llmfao.csv
# `id` numbers the pair of answers, which several workers judged.
fields: {id: null}
