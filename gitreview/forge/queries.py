"""The GraphQL documents that read a pull request."""


def _connection(field: str, nodes: str, arguments: str = "") -> str:
    paging = "pageInfo { hasNextPage endCursor }"
    return f"{field}(first: 100{arguments}) {{ {paging} nodes {{ {nodes} }} }}"


_POST = "id author { login } body createdAt url viewerDidAuthor"
_LINE_COMMENT = f"{_POST} state path originalLine originalStartLine pullRequestReview {{ id }}"
# Every comment of a thread repeats the hunk, which can be long: it is asked for once.
_THREAD = f"""id path diffSide startDiffSide line startLine originalLine originalStartLine
  isOutdated isResolved subjectType {_connection("comments", _LINE_COMMENT)}
  opening: comments(first: 1) {{ nodes {{ diffHunk }} }}"""
_REVIEW = f"{_POST} state submittedAt commit {{ oid }}"
_PENDING = f"""id fullDatabaseId body viewerDidAuthor commit {{ oid }}
  {_connection("comments", _LINE_COMMENT)}"""
_CHECK = """... on CheckRun { name status conclusion detailsUrl }
  ... on StatusContext { context state targetUrl }"""
_SUMMARY = """id number title url state isDraft author { login } viewerDidAuthor updatedAt
  viewerLatestReviewRequest { id } reviewDecision labels(first: 100) { nodes { name } }
  headRefName headRefOid headRepository { nameWithOwner } isCrossRepository
  baseRefName baseRefOid changedFiles additions deletions"""

PULLS = f"""query Pulls($owner: String!, $name: String!, $branch: String, $first: Int!,
    $after: String) {{
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    pullRequests(first: $first, after: $after, states: [OPEN], headRefName: $branch,
        orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      pageInfo {{ hasNextPage endCursor }}
      nodes {{
        {_SUMMARY}
        commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ state }} }} }} }}
      }}
    }}
  }}
}}"""

# The pending review comes first. If it is submitted while we read, its comments are then seen
# twice, never missed.
PULL = f"""query Pull($owner: String!, $name: String!, $number: Int!) {{
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    pullRequest(number: $number) {{
      pending: reviews(first: 5, states: [PENDING]) {{ nodes {{ {_PENDING} }} }}
      {_SUMMARY} body
      commits(last: 1) {{ nodes {{ commit {{
        statusCheckRollup {{ id state {_connection("contexts", _CHECK)} }}
      }} }} }}
      {_connection("comments", _POST)}
      {_connection("reviews", _REVIEW)}
      {_connection("reviewThreads", _THREAD)}
    }}
  }}
}}"""

_NODES = {
    ("PullRequest", "comments"): _POST,
    ("PullRequest", "reviews"): _REVIEW,
    ("PullRequest", "reviewThreads"): _THREAD,
    ("PullRequestReview", "comments"): _LINE_COMMENT,
    ("PullRequestReviewThread", "comments"): _LINE_COMMENT,
    ("StatusCheckRollup", "contexts"): _CHECK,
}


def next_page(parent: str, field: str) -> str:
    page = _connection(field, _NODES[parent, field], ", after: $after")
    node = f"node(id: $id) {{ ... on {parent} {{ {page} }} }}"
    return f"query More($id: ID!, $after: String!) {{ {node} }}"
