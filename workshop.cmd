@echo off
rem Builds the workshop command when it is missing or out of date, then runs it. Try: .\workshop.cmd --help
rem The file "workshop" takes the same steps elsewhere. Both leave the work to the package workshop.cli.launcher.
setlocal DisableDelayedExpansion
set "_root=%~dp0"
set "_root=%_root:~0,-1%"
set "_java=java"
if not defined JAVA_HOME goto has_java
set _java=%JAVA_HOME:"=%
set "_java=%_java%\bin\java.exe"
if not exist "%_java%" goto no_jdk
:has_java
set "_quick=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
set "_usual=%_root%\.workshop\lib"
rem For a read-only checkout:
set "_spare=%LOCALAPPDATA%\rabbitmq-workshop\checkouts\%_root::=%\lib"

rem The classroom bundle comes built.
set "_lib=%_root%\lib"
if exist "%_lib%\workshop.jar" goto run
set "_builds=%_usual%"
call :is_fresh
if not errorlevel 1 goto run
set "_builds=%_spare%"
call :is_fresh
if not errorlevel 1 goto run

"%_java%" %_quick% "%_root%\tools\cli\src\main\java\workshop\cli\launcher\Build.java" build "%_root%" "%_usual%" "%_spare%" <nul
set "_status=%errorlevel%"
if "%_status%"=="1" goto no_jdk
if "%_status%"=="9009" goto no_jdk
if "%_status%"=="0" set "_builds=%_usual%"
if not "%_status%"=="0" if not "%_status%"=="3" exit /b %_status%
call :use

:run
if not exist "%_lib%\classes.jsa" "%_java%" %_quick% -cp "%_lib%\workshop.jar" workshop.cli.launcher.ClassArchive "%_root%" "%_lib%" <nul >nul 2>&1
set _options=%_quick% "-XX:SharedArchiveFile=%_lib%\classes.jsa" "-Xlog:cds*=off"
for %%c in (up chaos bench) do if /i "%~1"=="%%c" set "_options="
"%_java%" %_options% "-Dworkshop.root=%_root%" -jar "%_lib%\workshop.jar" %*
if "%errorlevel%"=="9009" goto no_jdk
exit /b %errorlevel%

:use
if not exist "%_builds%\current" exit /b 1
set /p _name=<"%_builds%\current"
set "_lib=%_builds%\%_name%"
exit /b 0

:is_fresh
call :use
if errorlevel 1 exit /b 1
"%_java%" %_quick% -cp "%_lib%\workshop.jar" workshop.cli.launcher.Build is-fresh "%_root%" "%_builds%" <nul >nul 2>&1
exit /b %errorlevel%

:no_jdk
echo A JDK, 17 or newer, is needed. See docs/setup.md. 1>&2
exit /b 2
