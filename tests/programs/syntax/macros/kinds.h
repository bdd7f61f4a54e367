#pragma once
/* A C comment
   over two lines, with an apostrophe: don't. */
#define RTYPE 8 /* bytes */
#define IK 2    ! a Fortran comment
  integer, parameter :: included_once = 1
