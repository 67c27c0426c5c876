rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin # GitHub's own actions; any other needs a commit's hash
