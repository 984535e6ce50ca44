@echo off
rem MPJ Express starts its daemons here. None are needed, so this only checks the hosts.
if "%~1"=="" "%~dp0mpjrun.bat" --check-hosts machines
"%~dp0mpjrun.bat" --check-hosts %1
