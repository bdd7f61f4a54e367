// Keeps cufc from ending by a signal of its own making.
#ifndef CUFC_DRIVER_FAULTS_H
#define CUFC_DRIVER_FAULTS_H

// Sets the process's limits, and turns a crash into an internal error with status 1.
void faults_prepare(void);

// Names the source that an internal error is reported at.
void faults_blame(const char *path);

#endif
