@echo off
rem MPJ Express stops its daemons here. There are none, so scripts that call this just go on.
exit /b 0
