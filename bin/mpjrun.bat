@echo off
rem Runs a Java MPI program: mpjrun.bat -np 4 -cp classes Main. See mpjrun.bat -h.
setlocal DisableDelayedExpansion

set "mpj_launcher=%~dp0..\lib\native\windows-x86_64\mpjrun.exe"
if not exist "%mpj_launcher%" goto jar
"%mpj_launcher%" %*
exit /b %errorlevel%

:jar
rem The jar holds the same launcher, and explains itself on a platform that it has no code for.
set "mpj_launcher=java"
if defined JAVA_HOME set "mpj_launcher=%JAVA_HOME%\bin\java"
"%mpj_launcher%" -jar "%~dp0..\lib\mpj.jar" %*
exit /b %errorlevel%
