version: v2
lint:
  use:
    - STANDARD
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_RPC
  ignore_only:
    COMMENT_FIELD:
      - solvent/v1/earlier_model.proto
