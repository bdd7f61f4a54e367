#!/bin/bash
set -eu
./types
./library
./case
