"""A language model as predictor and projector (the thesis's sections 3.3 and 4.5).

It only ranks blocks, may fail to, and costs money, so it is in no registry: the workflow puts all
its questions at once. docs/llm.md is the manual.
"""
