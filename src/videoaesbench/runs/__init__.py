"""From questions to a stored run. `evaluation` takes the steps below in order; start there.

1. Set up: `options` are checked, and `job` turns them into models and `settings`.
2. Plan: `plan` makes `calls` from the questions. `estimate` stops here, for a dry run.
3. Send: `sending/` gets each call its reply, from the store or the model, here or `on_ray/`.
4. Judge: `judging` sends open-ended replies the same way, and `people` adds reviewers' grades.
5. Save: `folder` holds the files, `naming` says where, and `provenance` how they were made.

`progress` tells the user how it is going.
"""
