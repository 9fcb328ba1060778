"""Inline SVG charts.

Marks are placed in percentages and no chart has a fixed width, so text keeps its size on any
screen. Colours and type come from classes in site.css.
"""
