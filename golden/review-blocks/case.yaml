args: [review, --base, main, --reviewers, "diff-reviewer,writer"]
