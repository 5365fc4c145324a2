/* libdtphase: the phase transitions of compressed sensing, computed and checked by experiment. */
#ifndef DTPHASE_H
#define DTPHASE_H

#include <dtphase/amp.h>
#include <dtphase/core.h>
#include <dtphase/curve.h>
#include <dtphase/model.h>
#include <dtphase/probe.h>
#include <dtphase/trial.h>
#include <dtphase/verify.h>

#endif
