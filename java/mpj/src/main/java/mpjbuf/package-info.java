/** The buffer that MPJ Express programs pack into. */
package mpjbuf;
