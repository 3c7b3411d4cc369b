#!/usr/bin/env bash
# Posts the Markdown in FILE on a pull request, or updates the comment that an earlier run left.
# usage: comment.sh FILE    with GITHUB_API_URL, GITHUB_REPOSITORY, PULL_REQUEST and TOKEN set
set -euo pipefail

file=$1
mark='<!-- persona-audit -->'
issues=repos/$GITHUB_REPOSITORY/issues
reply=$(mktemp)
trap 'rm -f "$reply"' EXIT

# request METHOD PATH [CURL_OPTION...]: leaves the answer in $reply and its code in $status.
request() {
    status=$(curl --silent --show-error --max-time 60 --request "$1" --output "$reply" --write-out '%{http_code}' \
        --header @<(printf 'Authorization: Bearer %s\n' "$TOKEN") --header 'Content-Type: application/json' \
        "${@:3}" "$GITHUB_API_URL/$2") || status=000
    [[ $status == 2?? ]]
}

# The verdict is the check's to give, so a comment that can't be posted fails nothing.
give_up() {
    case $status in
    403 | 404) echo "::notice title=persona-audit::The token can't comment, as on a fork's pull request. The changes are in the job's summary." ;;
    *) echo "::warning title=persona-audit::The comment was not posted (HTTP $status). The changes are in the job's summary." ;;
    esac
    exit 0
}

# Anyone can write the mark, so the author must be right too. A job's or an app's token is no user, and posts as a bot.
me=
if request GET user; then me=$(jq -r .login "$reply"); fi

id=
for ((page = 1; ; page++)); do
    request GET "$issues/$PULL_REQUEST/comments?per_page=100&page=$page" || give_up
    [ "$(jq length "$reply")" -gt 0 ] || break
    id=$(jq -r --arg mark "$mark" --arg me "$me" '
        map(select(if $me == "" then .user.type == "Bot" else .user.login == $me end))
        | map(select(.body // "" | startswith($mark))) | first | .id // empty' "$reply")
    [ -z "$id" ] || break
done

body() { jq -n --arg mark "$mark" --rawfile text "$file" '{body: ($mark + "\n" + $text)}'; }
if [ -n "$id" ]; then
    request PATCH "$issues/comments/$id" --data-binary @<(body) || give_up
elif [ "$(head -n 1 "$file")" != '### Agent access: no change' ]; then
    request POST "$issues/$PULL_REQUEST/comments" --data-binary @<(body) || give_up
fi
