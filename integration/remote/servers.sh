#!/bin/bash
# Runs a command beside a real HDFS and a real S3 server, both on loopback and gone afterwards.
#
#   integration/remote/servers.sh COMMAND...
#
# The first run installs the servers from conda-forge into .cache/servers, and Java from Debian if there is none.
# COMMAND sees HDFS_URL and the AWS_* variables, and finds these programs in its PATH:
#
#   hadoop fs ARGS                              Hadoop's shell
#   rclone ARGS                                 with the S3 server as the remote s3:
#   server stop|start s3|namenode|datanode      start returns once the server serves
set -euo pipefail

self=$(realpath "$0")
installed=$(realpath -m "$(dirname "$self")/../../.cache/servers")
s3_port=18333 namenode_port=18020 datanode_port=18021

die() {
  echo "servers.sh: $*" >&2
  exit 1
}

# from_conda NAME ARGS... makes the environment NAME, unless an earlier run finished it.
from_conda() {
  [ -e "$installed/$1/complete" ] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install the servers"
  rm -rf "${installed:?}/$1"
  micromamba create -q -y -r "$installed/mamba" -p "$installed/$1" --override-channels -c conda-forge "${@:2}"
  rm -rf "${installed:?}/mamba"
  touch "$installed/$1/complete"
}

install() {
  if ! command -v java >/dev/null; then
    [ "$(id -u)" = 0 ] || die "Java is needed: apt-get install default-jre-headless"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends default-jre-headless
  fi
  from_conda hdfs --no-deps pyspark=2.4 # ships the servers of Hadoop 2.7
  from_conda s3 seaweedfs rclone
}

hadoop_class() {
  exec java --add-opens=java.base/java.lang=ALL-UNNAMED -cp "$HADOOP_CONF_DIR:$installed/hdfs/pyspark/jars/*" \
    "org.apache.hadoop.$1" "${@:2}"
}

site() {
  echo '<configuration>'
  for pair; do echo "<property><name>${pair%%=*}</name><value>${pair#*=}</value></property>"; done
  echo '</configuration>'
}

configure() {
  mkdir -p "$HADOOP_CONF_DIR"/webapps/{hdfs,datanode,static} "$ALLFS_SERVERS"/{s3,bin}
  for program in hadoop rclone server; do ln -s "$self" "$ALLFS_SERVERS/bin/$program"; done
  site "fs.defaultFS=$HDFS_URL" "hadoop.tmp.dir=$ALLFS_SERVERS/hdfs" ipc.client.connect.max.retries=0 \
    >"$HADOOP_CONF_DIR/core-site.xml"
  site dfs.replication=1 dfs.webhdfs.enabled=false dfs.heartbeat.interval=1 dfs.namenode.safemode.extension=0 \
    dfs.namenode.http-address=127.0.0.1:0 dfs.datanode.hostname=127.0.0.1 "dfs.datanode.address=127.0.0.1:$datanode_port" \
    dfs.datanode.{http,ipc}.address=127.0.0.1:0 >"$HADOOP_CONF_DIR/hdfs-site.xml"
  cat >"$ALLFS_SERVERS/s3.json" <<JSON
{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
  "credentials": [{"accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]}]}
JSON
}

launch() {
  case $1 in
    s3)
      "$installed/s3/bin/weed" -logdir "$ALLFS_SERVERS" server -dir "$ALLFS_SERVERS/s3" -ip 127.0.0.1 -ip.bind 127.0.0.1 \
        -master.telemetry=false -master.volumeSizeLimitMB 256 -volume.max 64 \
        -master.port $((s3_port + 1)) -volume.port $((s3_port + 2)) -filer.port $((s3_port + 3)) \
        -s3 -s3.port $s3_port -s3.port.iceberg 0 -s3.config "$ALLFS_SERVERS/s3.json" &
      ;;
    namenode) hadoop_class hdfs.server.namenode.NameNode & ;;
    datanode) hadoop_class hdfs.server.datanode.DataNode & ;;
  esac </dev/null >>"$ALLFS_SERVERS/$1.log" 2>&1
  echo $! >"$ALLFS_SERVERS/$1.pid"
  disown
}

# serves writes a file, which takes every part of a server.
serves() {
  if [ "$1" = s3 ]; then
    rclone copyto --ignore-times --retries 1 --low-level-retries 1 "$ALLFS_SERVERS/s3.json" s3:ready/ready
  else
    hadoop fs -put -f "$ALLFS_SERVERS/s3.json" /ready
  fi
}

await() {
  local deadline=$((SECONDS + 180))
  until serves "$1" >>"$ALLFS_SERVERS/$1.log" 2>&1; do
    if [ $SECONDS -gt $deadline ] || ! running "$(cat "$ALLFS_SERVERS/$1.pid")"; then
      tail -n 20 "$ALLFS_SERVERS/$1.log" >&2
      die "$1 did not start"
    fi
    sleep 1
  done
}

# running is false for a zombie, which some containers never reap.
running() { grep -qs '^State:.[^Z]' "/proc/$1"/task/*/status; }

stop() {
  local pid
  pid=$(cat "$ALLFS_SERVERS/$1.pid" 2>/dev/null) || return 0
  rm "$ALLFS_SERVERS/$1.pid"
  kill -9 "$pid" 2>/dev/null || true
  while running "$pid"; do sleep 0.1; done
}

finish() {
  for name in s3 datanode namenode; do stop $name; done
  rm -rf "$ALLFS_SERVERS"
}

case ${0##*/} in
  hadoop)
    [ "${1-}" = fs ] || die "usage: hadoop fs ARGS"
    hadoop_class fs.FsShell "${@:2}"
    ;;
  rclone)
    RCLONE_CONFIG_S3_TYPE=s3 RCLONE_CONFIG_S3_PROVIDER=Other RCLONE_CONFIG_S3_ENV_AUTH=true \
      RCLONE_CONFIG_S3_ENDPOINT=$AWS_ENDPOINT_URL exec "$installed/s3/bin/rclone" --config= "$@"
    ;;
  server)
    case "$*" in
      stop\ s3 | stop\ namenode | stop\ datanode) stop "$2" ;;
      start\ s3 | start\ namenode | start\ datanode) launch "$2" && await "$2" ;;
      *) die "usage: server stop|start s3|namenode|datanode" ;;
    esac
    exit
    ;;
esac

[ $# -gt 0 ] || die "usage: servers.sh COMMAND..."
mkdir -p "$installed"
exec {lock}>"$installed/lock"
flock -n $lock || { echo "servers.sh: waiting for another run, which has the ports" >&2 && flock $lock; }
install

# Nothing of the user's own clusters and accounts may reach the tests.
unset "${!AWS_@}" "${!HADOOP_@}" "${!RCLONE_@}" {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
ALLFS_SERVERS=$(mktemp -d)
export ALLFS_SERVERS PATH=$ALLFS_SERVERS/bin:$PATH HDFS_URL=hdfs://127.0.0.1:$namenode_port HADOOP_CONF_DIR=$ALLFS_SERVERS/conf \
  AWS_ENDPOINT_URL=http://127.0.0.1:$s3_port AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true \
  AWS_ACCESS_KEY_ID=allfs-test AWS_SECRET_ACCESS_KEY=secret-of-the-test-server \
  AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
trap finish EXIT
{
  configure
  launch s3
  (hadoop_class hdfs.server.namenode.NameNode -format -force) >>"$ALLFS_SERVERS/namenode.log" 2>&1
  launch namenode
  launch datanode
  await s3
  await datanode
  "$@"
} {lock}>&-
