"""listen.py SOCKET FILE COMMAND...: runs the command, and writes what the socket got to FILE."""
import os
import socket
import sys

address, log, *command = sys.argv[1:]
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener, open(log, "wb") as lines:
    listener.bind(address)
    status = os.spawnvp(os.P_WAIT, command[0], command)
    os.unlink(address)
    listener.shutdown(socket.SHUT_RD)
    while message := listener.recv(4096):
        lines.write(message + b"\n")
sys.exit(status)
