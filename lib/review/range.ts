/** The commits of a pull request, as far as the job's environment and the forge tell them. */
export interface PullRequestRange {
  /** The head that this job was started for. */
  jobHead?: string;
  /** The head that the forge has now. It counts only if the job names none. */
  forgeHead?: string;
  /** The branch that the pull request is to be merged into. */
  baseRef?: string;
  baseCommit?: string;
  /** The forge's merge of the head into the base. */
  trialMerge?: string;
  /** The commit that a merge queue is testing. */
  queueCommit?: string;
}
