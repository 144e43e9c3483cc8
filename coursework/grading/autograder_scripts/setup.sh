#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
cd "$root/source"
umask 022

if ! python3 -m pip --version || ! /sbin/ldconfig -p | grep libseccomp; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-pip libseccomp2
fi

# The image's Python is too old, so uv downloads one, to where the students' account can read it.
python3 -m pip install --quiet --target "$root/installer" uv
export UV_PYTHON_INSTALL_DIR=$root/python UV_NO_CACHE=1
export UV_COMPILE_BYTECODE=${UV_COMPILE_BYTECODE:-1} # that account cannot write bytecode itself
uv=$root/installer/bin/uv
python=$root/environment/bin/python
"$uv" venv --python "$(cat python-version.txt)" "$root/environment"
"$uv" pip install --python "$python" --requirements requirements.txt --constraints constraints.txt

# ml-coursework is not on PyPI, so the zip holds its packages.
site_packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R packages/. "$site_packages"
for package in packages/*; do
  "$python" -m compileall -q "$site_packages/${package#packages/}"
done
chmod 700 "$site_packages/coursework/notebooks"
