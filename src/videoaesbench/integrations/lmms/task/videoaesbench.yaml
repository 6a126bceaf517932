task: videoaesbench
# lmms-eval must load some data set, so it gets this file. process_docs puts the questions in its place.
dataset_path: text
dataset_kwargs:
  data_files:
    test: videoaesbench.yaml
test_split: test
process_docs: !function utils.process_docs
output_type: generate_until
doc_to_messages: !function utils.doc_to_messages
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_target: !function utils.doc_to_target
generation_kwargs:
  max_new_tokens: 4096
  temperature: 0
  do_sample: false
  until: []  # Its default ends a reply at the first blank line.
reasoning_tags: none  # Our reader parts reasoning from the answer.
process_results: !function utils.process_results
metric_list:
  - {metric: closed, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: closed_ci_low, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: closed_ci_high, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: exact_match, aggregation: !function utils.aggregate, higher_is_better: true}
  - {metric: coverage, aggregation: !function utils.aggregate, higher_is_better: true}
metadata:
  version: 1
