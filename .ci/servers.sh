# Starts servers on loopback with dummy credentials, and stops them when the calling script ends.
tools=${ISOMER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/isomer-tools}
scratch=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

unset "${!AWS_@}"
export AWS_ACCESS_KEY_ID=dummy-key AWS_SECRET_ACCESS_KEY=dummy-secret AWS_REGION=us-east-1
export AWS_DEFAULT_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
export AWS_CONFIG_FILE=$scratch/none AWS_SHARED_CREDENTIALS_FILE=$scratch/none
python=$tools/stores/bin/python

# install ENVIRONMENT PACKAGE...: creates the environment, or updates one that had other packages.
install() {
  local marker=$tools/$1/installed
  if [[ ! -f $marker ]]; then
    rm -rf "${tools:?}/$1"
    micromamba create -y -q -p "$tools/$1" -c conda-forge "${@:2}"
  elif [[ $(<"$marker") != "${*:2}" ]]; then
    micromamba install -y -q -p "$tools/$1" -c conda-forge "${@:2}"
  fi
  echo "${*:2}" >"$marker"
}

install_stores() {
  install stores minio-server moto=5.1
}

free_port() {
  "$python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# start NAME HEALTH_URL COMMAND...
start() {
  "${@:3}" >"$scratch/$1.log" 2>&1 &
  servers+=($!)
  for _ in {1..360}; do
    curl -fs --noproxy '*' -o /dev/null "$2" && return
    kill -0 $! 2>/dev/null || break
    sleep 0.5
  done
  echo "$1 did not start:" >&2
  tail -40 "$scratch/$1.log" >&2
  exit 1
}

start_minio() {
  local port
  port=$(free_port)
  minio=http://127.0.0.1:$port
  MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY MINIO_BROWSER=off MINIO_UPDATE=off \
    start minio "$minio/minio/health/cluster" \
    "$tools/stores/bin/minio" --certs-dir "$scratch/certs" server --address "127.0.0.1:$port" "$scratch/minio"
}

start_moto() {
  local port
  port=$(free_port)
  moto=http://127.0.0.1:$port
  start moto "$moto/moto-api/" "$python" -m moto.server -H 127.0.0.1 -p "$port"
}
