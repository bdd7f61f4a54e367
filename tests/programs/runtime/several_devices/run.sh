#!/usr/bin/env bash
CUFC_CPU_DEVICES=3 ./case
