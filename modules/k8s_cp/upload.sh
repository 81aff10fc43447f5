# Unpacks an archive aside, and once it is whole moves what it has under tree/ into the folder $base.
# It prints "changed" when it has touched the destination.
base=${1%/} inner=$2 id=$3 keep=$4 size=$5
shift 5
unset TAR_OPTIONS CDPATH
# A lost connection must not stop it halfway, or before the clean-up.
trap '' HUP PIPE
trap 'exit 1' INT TERM

fail() { printf '%s\n' "$1" >&2; exit 1; }
present() { [ -e "$1" ] || [ -h "$1" ]; }
is_folder() { [ -d "$1" ] && [ ! -h "$1" ]; }
is_file() { [ -f "$1" ] && [ ! -h "$1" ]; }
resolved() { cd -P -- "$1/" && printf '%s/' "${PWD%/}"; }
leads_out() { [ -h "$1" ] && case $(resolved "$1") in "$(resolved "$base")"*) false ;; esac; }

# each FUNCTION FROM TO calls the function with each entry of FROM and its place in TO.
each() {
	for entry in "$2"/* "$2"/.[!.]* "$2"/..?*; do
		! present "$entry" || "$1" "$entry" "$3/${entry##*/}" || exit
	done
}

# check refuses what cannot be placed, before anything is.
check() {
	if is_folder "$1" && [ -d "$2" ]; then
		! leads_out "$2" || fail "$2 is a link that leads out of the destination; copy to its target instead"
		each check "$1" "$2"
		return
	elif is_folder "$1" && present "$2"; then
		fail "$2 is in the way of a folder"
	elif is_folder "$2"; then
		fail "$2 is a folder"
	elif is_file "$2" && is_file "$1"; then
		[ -z "$keep" ] || inherit "$1" "$2" 2>/dev/null
		[ -w "$2" ] && return
	elif [ -e "$2" ] && [ ! -f "$2" ] && [ ! -h "$2" ]; then
		fail "$2 is a pipe, a socket or a device"
	fi
	[ -w "${2%/*}/" ] || fail "${2%/*}/ is not writable"
}

inherit() {
	old=$(stat -c '%u:%g %a' "$2") || return
	owner=${old% *}
	chown "$owner" "$1" || chown ":${owner#*:}" "$1"
	chmod "${old#* }" "$1"
}

# place first brings the entries of a folder onto the file system of their destination, so that each takes one rename.
place() (
	from=$1 to=$2 near=$2/$id.new
	each merge "$from" "$to"
	trap 'rm -rf "$near"' EXIT
	if (umask 077 && mkdir "$near") 2>/dev/null; then
		mv "$from" "$near/all" || exit
		from=$near/all
		set --
		for entry in "$from"/* "$from"/.[!.]* "$from"/..?*; do
			! present "$entry" || set -- "$@" "$entry"
			[ $# -lt 100 ] || { rename "$@"; set --; }
		done
		[ $# -eq 0 ] || rename "$@"
	fi
	each insist "$from" "$to"
)

merge() {
	is_folder "$1" && [ -d "$2" ] || return 0
	place "$1" "$2" && { [ ! -d "$1" ] || rm -rf "$1"; }
}

rename() {
	mv -f "$@" "$to/" 2>/dev/null
	for moved; do
		present "$moved" || { echo changed; break; }
	done
}

# insist takes what no rename could place: a folder that has just appeared, or a file that is a mount point or lies in
# a folder that is not writable. Such a file is written in place, and gets its old content back if that fails.
insist() {
	if is_folder "$1" && [ -d "$2" ]; then
		place "$1" "$2"
	elif is_file "$1" && is_file "$2"; then
		true >>"$2" && cat "$2" >"$stage/old" || return
		cat "$1" >"$2" || { cat "$stage/old" >"$2" || echo changed; return 1; }
		echo changed || :
	else
		fail "cannot put $2 in place; check that its folder is writable and has room, and that it is no mount point"
	fi
}

[ ! -h "$inner" ] || inner=$base
for folder in "$inner" "$base" "${TMPDIR:-/tmp}" /dev/shm; do
	stage=$folder/$id
	(umask 077 && mkdir "$stage") 2>/dev/null && break
	stage=
done
[ -n "$stage" ] || fail "neither $base/ nor a temporary folder is writable and has room"
trap 'rm -rf "$stage"' EXIT

# BusyBox reads on to the end of its input, which an older server never signals.
if [ -n "$size" ]; then head -c "$size" | tar "$@" -C "$stage"; else tar "$@" -C "$stage"; fi || exit
[ -e "$stage/done" ] || fail "the archive was cut short"
each check "$stage/tree" "$base"
place "$stage/tree" "$base"
