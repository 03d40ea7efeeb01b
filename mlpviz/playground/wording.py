"""What the page says as it runs. Its fixed labels are in web/playground.html.

The page fills in each {name}. Of a pair, the first is for when {n} is 1.
"""

_REMEDY = "The steps were too large. Go back, and lower the learning rate."

WORDS: dict[str, str | tuple[str, str]] = {
    # Names
    "title": "{who} on {name}",
    "neurons": ("{n} neuron", "{n} neurons"),
    "deep": "{n} neurons in {layers} layers",
    "perceptron": "A perceptron",
    "no_layers": "A network with no hidden layer",
    "neuron": "Neuron {number}",
    "output": "Output: {name}",
    "class": "class {name}",
    "category_input": "{name}: {category}",
    "own_data": "this data",
    "none": "none",
    "close": "Close",
    # Training
    "start": "Train",
    "pause": "Pause",
    "step_hint": "Train for one {unit}",
    "loss": "loss {value}",
    "unweighted_loss": "unweighted loss {value}",
    "error_rate": "error rate {value}",
    "accuracy": "train accuracy {value}",
    "train_score": "train {value}",
    "r2": "train R² {value}",
    "test_score": "test {value}",
    "recorded": "recorded",
    "branch": "Run {number}: {value} at {unit} {time}",
    "branch_with_rate": "Run {number}: {value} at {unit} {time}, rate {rate}",
    "branch_hint": "Another run's training loss. Choose it to go back to that run.",
    # Trouble
    "ran_away": f"Training diverged at {{unit}} {{time}}: the weights ran away. {_REMEDY}",
    "exploded": f"Training diverged at {{unit}} {{time}}: the loss shot up. {_REMEDY}",
    "went_blank": "At {unit} {time} the neurons died or saturated, and every point gets one "
    "answer. Too high a learning rate is the usual cause.",
    "diverged_before": f"The recorded training diverged at {{unit}} {{time}}. {_REMEDY}",
    "go_back": "Go back to {unit} {time}",
    "go_back_gently": "Go back to {unit} {time}, with rate {rate}",
    "untrainable": "This network cannot be trained: a step or a clipped output is flat, so its "
    "gradients are zero.",
    "use_sigmoid": "Use sigmoid in its place",
    "no_points": "There are no training points. Add some, or choose other data.",
    "limit": "That would pass the playground's limit of {n} {unit}.",
    # The network
    "width": ("{n} neuron", "{n} neurons"),
    "add_neuron": "Add a neuron to layer {layer}",
    "remove_neuron": "Remove a neuron from layer {layer}",
    "shown": "{first}–{last} of {n} ▸",
    "off": "off",
    "switch_off": "Switch off",
    "switch_on": "Switch on",
    "is_off": "{text}, but it is off and passes on 0",
    "weight": "Weight from {source}",
    "bias": "bias",
    "votes_both_ways": "It votes up to ±{size}.",
    "votes_for": "It votes up to {size} for {name}.",
    "softmax": "softmax turns {sum} and the other outputs' sums into {value}",
    "standardised": "Inputs are standardised. {sums}.",
    "linear_neuron": "This neuron is linear: it has no activation, so it has no threshold and "
    "adds no bend.",
    "drag_line": "Drag its dashed line on the map to shift it.",
    "turn_line": "Drag the ring to turn it.",
    # The map
    "answer": "Answer",
    "value": "value",
    "this_row": "this row: {answer}",
    "add_class": "Add {name}",
    "hint_probe": "Point to follow an input.",
    "hint_add": "Draw to add {name}.",
    "hint_add_value": "Draw to add points.",
    "hint_move": "Drag a point.",
    "hint_erase": "Rub points out.",
    "outside": ("{n} point lies outside the picture.", "{n} points lie outside the picture."),
    "filled": ("A gap in {n} row is filled in.", "Gaps in {n} rows are filled in."),
    "unplaced": (
        "{n} point has a gap on these axes, and no place here.",
        "{n} points have a gap on these axes, and no place here.",
    ),
    "hidden_points": ("{n} point lies under another.", "{n} points lie under others."),
    "beyond_scale": (
        "{n} target lies beyond the colour scale.",
        "{n} targets lie beyond the colour scale.",
    ),
    "spread": "Points are spread out across their category.",
    "plane": "Every map shows {description}.",
    "slice": "Every map shows {description}; it agrees with the network on {share}% of points.",
    "slice_worst": "Every map shows {description}; it agrees with the network on {share}% of "
    "points in its worst class.",
    "slice_regression": "Every map shows {description}; it agrees with the network on {share}% "
    "of points, to a tenth of the range.",
    # A reader's table
    "pasted": "pasted cells",
    "column": "column {number}",
    "use_table": "Use this table",
    "use_all": ("Use {n} row", "Use {n} rows"),
    "use_some": ("Use {n} row, and leave out {left}", "Use {n} rows, and leave out {left}"),
    "skipped": ("Skipped {n} line above the table.", "Skipped {n} lines above the table."),
    "large_file": "This is past the limit of {n} MB. Keep fewer rows or columns.",
    "not_text": "This is not plain text. Save it as CSV, or copy its cells and paste them here.",
    "not_utf8": "This was read as Windows-1252. If any letters look wrong, save it as CSV UTF-8.",
    "not_a_table": "No table was found. It needs at least two columns and two rows.",
    "no_numbers": "No column holds plain numbers. Remove any units or signs from the cells.",
    "same_column": "Choose a different column for each of Across, Up and Predict.",
    "which_mark": "“{cell}” can be read in two ways. Choose the decimal mark.",
    "class_count": (
        "“{name}” has only one value. Predict another column.",
        "“{name}” has {n} different values, past the limit of {most} classes. Predict it as a "
        "number, or predict another column.",
    ),
    "cell_count": (
        "Line {line} has {n} cell, and the table has {width} columns.",
        "Line {line} has {n} cells, and the table has {width} columns.",
    ),
    "open_quote": "Line {line} opens a quotation mark and does not close it.",
    "header_again": "Line {line} repeats the header.",
    "no_value": "Line {line} has no value for “{name}”.",
    "not_a_number": "Line {line}: “{cell}” under “{name}” is not a number.",
    "more_problems": ("{n} more line cannot be read.", "{n} more lines cannot be read."),
    # Files and links
    "split": "split",
    "train": "train",
    "test": "test",
    "save": "Save {name}",
    "command": "Command",
    "film": "Make this a film",
    "film_steps": "Save the run, which holds the weights and the points. Then give the command "
    "beneath it in the same folder, on a computer with mlpviz.",
    "film_span": "The {sizes} network, from {unit} {first} to {last}:",
    "film_parts": "A film shows one shape of network, so each change of layers or inputs starts "
    "another.",
    "film_points": "You changed the points. The whole film shows and scores them as they are now.",
    "link": "Link",
    "copied": "The link is copied.",
    "copy_by_hand": "Copy the link from this box.",
    "link_holds": "It holds this moment's weights and settings, and any points that you changed.",
    "link_holds_table": "It holds this moment's weights and settings, and every row of the columns "
    "that you chose from your table.",
    "link_is_local": "It names a file on this computer. For others to open it, publish the page "
    "and copy the link there.",
    "link_too_long": "This is too much for a link. Save the weights and the points instead.",
    "bad_link": "The link is damaged or cut short, so nothing was restored. Copy all of it again.",
    "other_link": "The link was made for another playground, so nothing was restored.",
}
