# lmms-eval on its own, for peer.py. The questions are read from the current folder.
task: peer
dataset_path: json
dataset_kwargs:
  data_files:
    test: questions.jsonl
test_split: test
output_type: generate_until
doc_to_visual: !function utils.frames
doc_to_text: !function utils.prompt
doc_to_target: answer
generation_kwargs:
  max_new_tokens: 16
  temperature: 0
metric_list:
  - {metric: exact_match, aggregation: mean, higher_is_better: true}
