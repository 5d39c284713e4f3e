catalog:
  before: tools.json
  after:
    extends: before
    tools:
      git_reset: Takes everything out of the staging area
cases:
  - { id: status, prompt: What is the status of the repository at /srv/app?, expect: git_status }
  - { id: unstaged, prompt: Show the unstaged changes in /srv/app., expect: git_diff_unstaged }
  - { id: staged, prompt: Show the staged changes in /srv/app., expect: git_diff_staged }
  - { id: compare, prompt: Compare /srv/app with "main"., expect: git_diff }
  - { id: commit, prompt: Commit in /srv/app with the message "Fix typo"., expect: git_commit }
  - { id: stage, prompt: Stage README.md in /srv/app., expect: git_add }
  - { id: unstage, prompt: Take everything out of the staging area in /srv/app., expect: git_reset }
  - { id: history, prompt: Show the commit history of /srv/app., expect: git_log }
  - { id: new-branch, prompt: Create the branch "login" in /srv/app., expect: git_create_branch }
  - { id: switch, prompt: Switch to the branch "main" in /srv/app., expect: git_checkout }
  - { id: branches, prompt: List the local branches of /srv/app., expect: git_branch }
  - { id: thanks, prompt: "Thanks, that is all.", expect: none }
