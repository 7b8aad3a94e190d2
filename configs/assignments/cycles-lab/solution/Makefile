CFLAGS = -O2 -Wall

csim: csim.c
